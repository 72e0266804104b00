#pragma once

#include <optional>

#include "bridge/diagram.hpp"
#include "bridge/request.hpp"

namespace loadline::lab {

/// One question to the LP. It keeps what it has built, for the next request about the same question.
class Inquiry {
 public:
  explicit Inquiry(const Json& request);

  Json network() const;
  /// Sends the bounds as they close.
  Json throughput();
  /// `show` is the option of `explain`.
  Json explanation(const std::string& show);
  /// `pair` is "A,B", or empty for a flow that fills a bottleneck.
  Json flow(const std::string& pair);
  /// The routers to which a router sends, with their dots.
  Json partners(const std::string& router);

 private:
  void imply(const std::string& option, const std::string& value);
  Json channel_layers(const Report& report) const;
  Throughput solve_with_splits(const analysis::Workload& workload, ThroughputOptions options) const;

  const commands::Command command_ = commands::throughput_command();
  std::unique_ptr<commands::Invocation> call_;
  Json implied_ = Json::object();  ///< The options that the lab adds to the question, or changes.
  Diagram diagram_;
  std::optional<Throughput> with_splits_;
};

}  // namespace loadline::lab
