#pragma once

#include "study/output/slices.hpp"

// What a study's own figures and those that its file asks for have in common.
namespace loadline::study {

/// The one in `run` that fills the column, if any does.
std::string_view engine_of(const std::string& key);
/// A column's name for people, with its unit.
std::string axis_label(const std::string& key);
std::string titled(const std::string& title, const Slice& panel);

/// Adds one line, the mean of `y` at each `x`, and returns its colour.
std::size_t add_trace(charts::Plot& plot, const Slice& line, const std::string& x, const std::string& y,
                      const std::string& name, std::optional<std::size_t> colour = {});
/// Marks the LP's throughput on an axis of load.
void add_lp_limit(charts::Plot& plot, const Slice& line, std::size_t colour);
std::vector<charts::Bar> bars_of(const Slice& panel, const Keys& groups, const Keys& series, const std::string& y);

/// Gives a figure of the columns `drawn` its subject and its caption. `shows` are the keys that it tells apart.
charts::Figure described(charts::Figure figure, const Slice& panel, const Keys& drawn, const Keys& shows);

}  // namespace loadline::study
