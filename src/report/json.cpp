#include "report/json.hpp"

#include <ostream>

namespace loadline {

Json json_of(const Cell& cell) {
  return std::visit(
      []<class Value>(const Value& value) {
        if constexpr (std::is_same_v<Value, std::monostate>) {
          return Json();
        } else {
          return Json(value);
        }
      },
      cell.value);
}

Json json_of(const std::vector<Column>& columns, const std::vector<Cell>& row) {
  Json object = Json::object();
  for (std::size_t column = 0; column < row.size(); ++column) object[columns[column].key] = json_of(row[column]);
  return object;
}

void write_json(std::ostream& out, const Report& report) {
  Json object = Json::object();
  for (const auto& item : report.items()) {
    if (const auto* field = std::get_if<Field>(&item)) {
      object[field->key] = json_of(field->value);
    } else if (const auto* table = std::get_if<Table>(&item)) {
      Json& rows = object[table->key] = Json::array();
      for (const auto& row : table->rows) rows.push_back(json_of(table->columns, row));
    }
  }
  object["notes"] = report.notes();
  out << object.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

}  // namespace loadline
