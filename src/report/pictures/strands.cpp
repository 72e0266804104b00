#include "report/pictures/strands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace loadline::pictures {

std::vector<Strand> strands_of(const Topology& topology, const View& view, std::span<const double> values,
                               Directions directions) {
  std::map<std::tuple<DotId, DotId, bool>, Strand> found;
  for (ChannelId id = 0; id < values.size(); ++id) {
    const Channel& channel = topology.channels()[id];
    Strand own{view.dot_of[channel.from], view.dot_of[channel.to]};
    if (values[id] < 0 || own.from == no_dot || own.to == no_dot) continue;
    const bool wraps =
        !view.stubs.empty() && own.from != own.to && (channel.direction > 0) != (channel.to > channel.from);
    if (wraps) own.stub = channel.direction * view.stubs[channel.link_class];
    if (directions == Directions::together && own.from > own.to) own = {own.to, own.from, -1 * own.stub};
    Strand& strand = found.try_emplace({own.from, own.to, length(own.stub) > 0}, own).first->second;
    if (strand.channels++ == 0 || values[id] > strand.peak) {
      strand.peak = values[id];
      strand.peak_channel = id;
    }
    strand.sum += values[id];
  }
  std::vector<Strand> strands(found.size());
  std::ranges::transform(found, strands.begin(), [](const auto& entry) { return entry.second; });
  return strands;
}

Course::Course(const View& view, const Strand& strand, double lane)
    : from_(view.dots[strand.from]), to_(view.dots[strand.to]), stub_(strand.stub), radius_(view.radius) {
  const bool wraps = length(stub_) > 0;
  const Point bow = view.bow && !wraps ? view.bow(strand.from, strand.to) : Point{};
  control_ = 0.5 * (from_ + to_) + 2 * bow;
  // Each end moves square to its own tangent, which keeps the lanes of a curve apart.
  const Point first = wraps ? unit(stub_) : unit(control_ - from_);
  const Point last = wraps ? unit(stub_) : unit(to_ - control_);
  from_ = from_ + lane * right_of(first);
  to_ = to_ + lane * right_of(last);
  control_ = control_ + 2 * lane / std::max(length(first + last), 1.0) * right_of(unit(first + last));
}

Point Course::at(double along) const {
  return (1 - along) * (1 - along) * from_ + 2 * along * (1 - along) * control_ + along * along * to_;
}

Point Course::middle() const { return length(stub_) > 0 ? from_ + 0.7 * stub_ : at(0.5); }

std::string Course::path() const {
  if (length(stub_) > 0) {
    return fmt::format("M{0}l{1}M{2}l{1}", coordinates(from_), coordinates(stub_), coordinates(to_ - stub_));
  }
  if (length(control_ - 0.5 * (from_ + to_)) < 0.1) return fmt::format("M{} {}", coordinates(from_), coordinates(to_));
  return fmt::format("M{}Q{} {}", coordinates(from_), coordinates(control_), coordinates(to_));
}

std::string Course::arrowhead(double width) const {
  const double clear = length(stub_) > 0 ? 1.5 * length(stub_) - radius_ : length(to_ - from_) - 2 * radius_;
  const double size = std::min(6 + 1.6 * width, 0.3 * clear + width);
  const auto triangle = [&](Point centre, Point heading) {
    const Point base = centre - 0.6 * size * heading;
    return fmt::format("M{} {} {}z", coordinates(base), coordinates(base + 1.4 * size * heading),
                       coordinates(base + 0.62 * size * right_of(heading)));
  };
  if (length(stub_) > 0) return triangle(from_ + 0.75 * stub_, unit(stub_)) + triangle(to_ - 0.75 * stub_, unit(stub_));
  const double along = std::clamp(0.75 - (radius_ + size) / (2 * length(to_ - from_)), 0.5, 0.7);
  return triangle(at(along), unit(at(along + 0.01) - at(along)));
}

}  // namespace loadline::pictures
