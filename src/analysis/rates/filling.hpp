#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace loadline::analysis {

/// Max-min fairness by progressive filling. Each claimant (a sender or a job) has a factor. All factors rise together,
/// and when a resource is full, the claimants that use it stop. What a claimant uses is a weighted sum of parts. A part
/// is a list of resources with amounts, which several claimants may share to save memory.
class Filling {
 public:
  struct Share {
    double factor = 0;
    std::uint32_t resource = 0;  ///< The one that stopped it.
  };

  Filling(std::vector<double> capacities, std::size_t claimants);

  /// Begins a part, and returns its number.
  std::uint32_t add_part();
  /// Adds to what the latest part uses at a weight of 1.
  void use(std::uint32_t resource, double amount) {
    std::vector<Term>& row = rows_[resource];
    if (row.empty() || row.back().index != parts_.size() - 1) {
      row.push_back({static_cast<std::uint32_t>(parts_.size() - 1)});
      ++entries_;
    }
    row.back().amount += amount;
  }
  void claim(std::uint32_t claimant, std::uint32_t part, double weight);
  std::size_t entries() const { return entries_; }

  /// For each claimant. One that uses nothing gets 0.
  std::vector<Share> fill() &&;

 private:
  struct Term {
    std::uint32_t index = 0;
    double amount = 0;
  };
  struct Part {
    std::vector<std::uint32_t> claimants;
    std::uint32_t rising = 0;
    double rising_weight = 0;
    double settled = 0;  ///< Weight times factor, over the claimants that have stopped.
  };
  /// The factor at which it fills if no more claimants stop; infinite if none that rises uses it.
  double level_of(std::uint32_t resource) const;
  void stop(std::uint32_t claimant, double factor);

  std::vector<double> capacities_;
  std::vector<std::vector<Term>> rows_;    ///< By resource, its parts.
  std::vector<std::vector<Term>> claims_;  ///< By claimant, its parts, until it stops.
  std::vector<Part> parts_;
  std::size_t entries_ = 0;
};

}  // namespace loadline::analysis
