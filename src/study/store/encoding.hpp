#pragma once

#include "study/store/record.hpp"

// Records as single lines of JSON, on disk and between MPI ranks.
namespace loadline::study {

inline constexpr int store_format = 1;

/// One line, without its end.
std::string encode_record(const Record& record);
/// Empty if the line is torn, damaged or impossible. Throws InputError, naming `place`, if it is of a later format.
std::optional<Record> decode_record(std::string_view line, const std::string& place);

/// A line for the title and the count, then one for each case.
void write_plan(std::ostream& out, const Plan& plan);
/// Throws InputError if the file cannot be read, is damaged or is of a later format.
Plan read_plan(const std::string& path);
/// `Plan::default_model` alone. Empty if the plan is damaged or has none.
std::string read_default_model(const std::string& path);

/// One JSON object a row, under the columns' keys.
void write_json_lines(std::ostream& out, const Table& table);

}  // namespace loadline::study
