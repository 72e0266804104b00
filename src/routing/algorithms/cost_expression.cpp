// The only code that sees muParser.
#include <muParser.h>

#include "core/error.hpp"
#include "core/text.hpp"
#include "routing/algorithms/cost.hpp"

namespace loadline::routing {
namespace {

/// A parser keeps pointers to its variables and a stack of its own, so each thread needs one.
class Expression {
 public:
  explicit Expression(const std::string& text) {
    // Some versions of muParser have a random function, which no seed would control.
    parser_.ClearFun();
    parser_.DefineFun(
        "min", +[](const double* values, int count) { return *std::min_element(values, values + count); });
    parser_.DefineFun(
        "max", +[](const double* values, int count) { return *std::max_element(values, values + count); });
    parser_.DefineFun(
        "abs", +[](double value) { return std::abs(value); });
    parser_.DefineFun(
        "sqrt", +[](double value) { return std::sqrt(value); });
    for (const auto& choice : reading_choices) parser_.DefineVar(std::string(choice.name), &(readings_.*choice.value));
    parser_.SetExpr(text);
  }

  double operator()(const CandidateReadings& readings) {
    readings_ = readings;
    return parser_.Eval();
  }

  /// Refuses a name that is not a reading.
  CandidateReadings readings_used() const {
    CandidateReadings used;
    for (const auto& [name, variable] : parser_.GetUsedVar()) {
      const auto* const choice = std::ranges::find(reading_choices, name, &Choice<Reading>::name);
      if (choice == std::end(reading_choices))
        refuse("cost: {}", unknown_name("reading", name, names_of(reading_choices)));
      used.*choice->value = 1;
    }
    return used;
  }
  int results() const { return parser_.GetNumResults(); }

 private:
  CandidateReadings readings_;
  mu::Parser parser_;
};

// muParser would take a single equals sign for an assignment to a reading.
bool has_assignment(std::string_view text) {
  for (std::size_t at = text.find('='); at != std::string_view::npos; at = text.find('=', at + 1)) {
    if (at > 0 && std::string_view("<>!").find(text[at - 1]) != std::string_view::npos) continue;
    if (text.substr(at++, 2) != "==") return true;
  }
  return false;
}

}  // namespace

Cost expression_cost(const std::string& text) {
  if (has_assignment(text)) refuse("cost={} has a single '='; write == to compare two values", text);
  const auto evaluator = [text]() -> CostFunction {
    return [expression = std::make_shared<Expression>(text)](const CandidateReadings& of) { return (*expression)(of); };
  };
  try {
    Expression expression(text);
    const CandidateReadings used = expression.readings_used();
    expression({});
    if (expression.results() != 1) refuse("cost={} has several values; give one", text);
    return {evaluator, used};
  } catch (const mu::ParserError& error) {
    refuse(
        "cost={} is not an expression ({}); it may have numbers, + - * / ^, comparisons, && and ||, a ? b : c, min, "
        "max, abs, sqrt and these readings: {}",
        text, error.GetMsg(), joined(names_of(reading_choices)));
  }
}

}  // namespace loadline::routing
