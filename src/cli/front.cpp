#include "cli/front.hpp"

#include "core/settings.hpp"

namespace loadline::cli {
namespace {

constexpr const char* example_lines[] = {
    "loadline throughput dragonfly:p=4,a=8,h=4 --traffic adversarial",
    "loadline throughput torus:8x8 --traffic tornado --routing min",
    "loadline throughput slimfly:q=5 --traffic permutation --model draw --gap 0 --json",
    "loadline topology slimfly:q=5",
    "loadline topology torus:8x8,fail-links=5% --out damaged.graphml",
    "loadline traffic torus:8x8 --traffic tornado --out tornado.csv",
    "loadline traffic slimfly:q=5 --traffic stencil:8x8 --placement random --out -",
    "loadline list",
    "loadline list dragonfly",
    "loadline simulate torus:8x8 --routing min --router wormhole --load 0.2",
    "loadline simulate torus:4x4 --routing duato --router wormhole --load 0.1:0.7:0.1 --svg latency.svg",
    "loadline simulate dragonfly:p=2,a=4,h=1 --traffic adversarial",
    "loadline check dragonfly:p=2,a=4,h=1 --traffic adversarial --model draw",
    "loadline latency torus:8x8 --routing duato --router wormhole --load 0.2",
    "loadline latency torus:8x8 --traffic digit-reversal:fraction=0.5 --routing duato --router wormhole",
    "loadline latency torus:4x4 --routing duato --router wormhole --load 0.1:0.4:0.1 --simulate --svg both.svg",
    "loadline explain torus:5 --traffic tornado",
    "loadline explain dragonfly:p=2,a=4,h=2 --traffic adversarial --routing min --show channels,proof",
    "loadline explain dragonfly:p=2,a=4,h=2 --traffic adversarial --flow 0,5 --show flow,ladder",
    "loadline paths torus:4x4 --routing static",
    "loadline paths fattree:k=4,n=3 --routing ecmp --from 0 --to 63",
    "loadline rates fattree:k=4,n=3 --routing static --traffic permutation --seeds 20",
    "loadline rates dragonfly:p=2,a=4,h=2 --job shift:by=8,ranks=32 --job uniform:ranks=24 --placement random",
    "loadline improve routes fattree:k=4,n=2,remove-links=0-4 --out tables.lfts",
    "loadline improve placement torus:4x4,p=2 --traffic stencil:5x5 --routing min --out ranks.txt",
    "loadline failures torus:5x4,p=2 --traffic permutation --top 5",
    "loadline improve links torus:8 --traffic tornado --routing min --target 0.5",
    "loadline improve links mesh:4x4 --traffic transpose --routing optimal --add 2 --out better.graphml",
    "loadline improve worst-case torus:4x4 --stretch 1,1.1,1.2,1.4 --out best.paths",
    "loadline table torus:8x8",
    "loadline table dragonfly:p=2,a=4,h=2 --traffic uniform,adversarial --routing min,valiant,ugal",
    "loadline picture dragonfly:p=2,a=4,h=2 --traffic adversarial --routing min --out loads.svg",
    "loadline picture torus:8x8 --traffic tornado --flow 0,27 --out flow.svg",
    "loadline picture slimfly:q=5 --traffic permutation --out pictures.html",
    "loadline compare torus:6x6,p=2 dragonfly:p=2,a=4,h=2 slimfly:q=3,p=4",
    "loadline compare torus:6x6 hyperx:6x6 --traffic uniform,tornado --routing min,ugal --report compare.html",
    "loadline design --terminals 64 --radix 12",
    "loadline design --terminals 100 --radix 16 --fail-links 0.02 --cable-cost 3 --report design.html",
    "loadline study studies/first.toml --out first",
    "loadline study studies/models.toml --dry-run",
    "loadline report first",
    "loadline collective time torus:8x8 --op allreduce --algorithm rabenseifner --bytes 1M",
    "loadline collective time fattree:k=4,n=3 --op bcast --bytes 8,4K,1M",
    "loadline collective time torus:16x16x16 --op allreduce --algorithm tree --degree 2..32 --bytes 8",
    "loadline collective plan fattree:k=4,n=3 --placement random",
    "loadline collective plan leafspine:leaves=4,spines=2,p=7 --ranks 16 --placement random --out rules",
    "loadline collective step torus:8x8 --op allreduce --algorithm recursive-doubling --step 3 --out step.csv",
    "loadline collective fit docs/examples/timings.csv --out model.json",
    "loadline collective select model.json --op bcast --ranks 4 --bytes 65536",
    "loadline collective rules model.json --out rules.conf",
};

}  // namespace

std::string as_flag(std::string_view name, std::string_view value) {
  return std::string("--").append(name).append(value.empty() ? "" : " ").append(value);
}

std::string help_of(const Parameter& parameter) {
  return respell(parameter.help, as_flag) +
         (parameter.fallback.empty() ? "" : " (default: " + parameter.fallback + ")");
}

std::vector<Parameter> common_parameters() {
  return std::vector<Parameter>{{"json", "", "print one JSON object and nothing else"}} + commands::common_options() +
         std::vector{
             whole_number(0, 4096, {"threads", "N", "use at most this many threads; 0 uses every core", "0"}),
             real_number(0, 1e9, {"time-limit", "SECONDS", "stop after this long, and print what was established"})};
}

std::vector<std::string> examples_of(const Command& command) {
  std::vector<std::string> lines;
  for (const std::string line : example_lines) {
    if ((line + " ").starts_with("loadline " + command.name + " ")) lines.push_back(line);
  }
  return lines;
}

}  // namespace loadline::cli
