#pragma once

#include <nlohmann/json.hpp>

#include "loadline/report.hpp"

namespace loadline {

using Json = nlohmann::ordered_json;

Json json_of(const Cell& cell);
/// An object, under the columns' keys.
Json json_of(const std::vector<Column>& columns, const std::vector<Cell>& row);

}  // namespace loadline
