// Jobs side by side.
#include <fmt/core.h>

#include <algorithm>

#include "analysis/rates/job_rates.hpp"
#include "core/input.hpp"
#include "support/support.hpp"

namespace loadline::test {
namespace {

void check_jobs(const std::string& arguments, const std::vector<double>& together, const std::vector<double>& alone) {
  for (const double gap : {0.0, 0.01}) {
    const Ran ran = run(fmt::format("rates {} --json --model 3 --gap {}", arguments, gap));
    REQUIRE_MESSAGE(ran.exit == 0, ran.err);
    for (std::size_t job = 0; job < together.size(); ++job) {
      INFO(arguments, ": job ", job, " at gap ", gap);
      CHECK(ran.number(fmt::format("jobs/{}/throughput", job)) ==
            doctest::Approx(together[job]).scale(0).epsilon(gap + 1e-5));
      CHECK(ran.number(fmt::format("jobs/{}/alone", job)) == doctest::Approx(alone[job]).scale(0).epsilon(gap + 1e-5));
    }
  }
}

TEST_CASE("jobs have the rates that a program which lists every path found") {
  check_jobs("dragonfly:p=2,a=4,h=2 --job shift:by=8,ranks=32 --job uniform:ranks=24 --job bit-complement:ranks=16",
             {0.64556962, 0.64556962, 0.64556962}, {0.84375, 1, 1});
  check_jobs("torus:6x6,p=2 --job bit-complement:ranks=36,load=0.2 --job shift:by=13,ranks=30", {0.2, 0.58555344},
             {0.48690192, 0.59575786});
  check_jobs(
      "torus:8x4,p=2 --job shift:by=6,ranks=16 --job bit-complement:ranks=32 --job shift:by=2,ranks=16 --routing "
      "min-adaptive",
      {1.0 / 6, 0.25, 0.5}, {1.0 / 6, 0.25, 0.5});
}

TEST_CASE("the jobs' factors are carried together, and none can rise without lowering one that is no higher") {
  const Topology topology = make_topology("torus:4x4,p=3");
  std::uint64_t seed = 0;
  int uneven = 0;
  for (const auto& [name, model] : {std::pair("ugal", Model::m3),
                                    {"ugal", Model::draw},
                                    {"optimal", Model::m3},
                                    {"min-adaptive", Model::m3},
                                    {"valiant", Model::m3},
                                    {"ecmp", Model::m3}}) {
    const std::string routing_name = name;
    INFO(routing_name);
    const auto jobs =
        traffic::place_jobs(topology, "shift:by=7,ranks=20,uniform:ranks=12,shift:by=1,ranks=6,bit-complement:ranks=8",
                            {++seed, seed % 2 == 0 ? "linear" : "random"},
                            [&](const std::string& pattern) { return traffic::own_traffic(topology, pattern, 1); });
    const ThroughputOptions options{.routing = name, .model = model, .gap = model == Model::draw ? 1e-3 : 0};
    const analysis::JobRates rates = analysis::fair_job_rates(topology, jobs, options, Deadline({}));
    std::vector<double> factors;
    factors.reserve(rates.jobs.size());
    for (const analysis::JobRate& job : rates.jobs) factors.push_back(job.throughput.value());
    const auto carried_share = [&](const std::vector<double>& tried) {
      return solve_throughput(topology, traffic::mixed_demand(jobs, tried), options).throughput /
             std::ranges::max(tried);
    };
    CHECK(carried_share(factors) > 1 - 1e-6 - 2 * options.gap);
    for (std::size_t job = 0; job < factors.size(); ++job) {
      std::vector<double> raised = factors;
      std::ranges::replace_if(
          raised, [&](double other) { return other > factors[job] * (1 + 1e-5); }, 0);
      raised[job] *= 1.02;
      CHECK(carried_share(raised) < 1 - 1e-7);
    }
    uneven += std::ranges::max(factors) > 1.05 * std::ranges::min(factors) ? 1 : 0;
  }
  CHECK(uneven >= 2);
}

TEST_CASE("jobs that share a cable split it, and the result says who slows whom and where") {
  const Scratch folder;
  // Jobs 1 and 2 each have one pair across the only link, and job 3 stays on a router.
  const std::string jobs = "mesh:2,p=4 --json --job " + folder.write("pair.csv", "src,dst,rate\n0,1,1\n") +
                           "{} --job " + folder.path("pair.csv") + " --job uniform:ranks=2 --placement " +
                           folder.write("places", "0\n4\n1\n5\n2\n3\n");
  for (const std::string routing : {" --routing min", " --routing optimal"}) {
    const Ran even = run("rates " + fmt::format(fmt::runtime(jobs), "") + routing);
    CHECK(even.number("jobs/0/throughput") == doctest::Approx(0.5));
    CHECK(even.text("jobs/0/slowed_by") == "2");
    CHECK(even.text("jobs/2/limited_by") == "its terminals");
    CHECK(even.text("contended/0/channel") == "0->1");
    CHECK(even.number("contended/0/job_2") == doctest::Approx(0.5));
    CHECK(run("rates " + fmt::format(fmt::runtime(jobs), ",load=0.8") + routing).number("jobs/1/throughput") ==
          doctest::Approx(0.2));
  }
  const Ran simulated =
      run("simulate " + fmt::format(fmt::runtime(jobs), ",load=0.6") + " --routing min --load 0.3 --cycles 20000");
  CHECK(simulated.number("jobs/0/accepted") == doctest::Approx(0.6).epsilon(0.01));
  CHECK(simulated.number("jobs/1/accepted") == doctest::Approx(0.3).epsilon(0.01));
  CHECK(simulated.number("jobs/1/mean_hops") == 1);
  CHECK(simulated.number("jobs/2/mean_hops") == 0);
  CHECK(simulated.number("jobs/2/latency") < simulated.number("jobs/1/latency"));

  folder.write("s.toml",
               "topology = \"mesh:2,p=4\"\nplacement = [\"places\", \"linear\"]\nrun = \"both\"\ncycles = 500\n"
               "load = 0.1\njob = [[\"pair.csv,load=0.8\", \"pair.csv\"]]\n");
  for (int round = 0; round < 2; ++round)
    REQUIRE(run("study " + folder.path("s.toml") + " --out " + folder.path("out")).exit == 0);
  const std::string rows = read_file(folder.path("out/results.csv"));
  CHECK(contains(rows, "0.8 0.2,1 1,"));
  CHECK(contains(rows, "0.8 1,1 1,"));
}

TEST_CASE("a stencil is a job of its own size") {
  // Rank 0 sends half to each of the other two, all of it over one channel of 0.25.
  const Scratch folder;
  const Ran ran = run("rates " + folder.write("line", "0 1 0.25\n1 2 0.25\n2 3\n3 4\n") +
                      " --job stencil:3 --job shift:by=1,ranks=2 --routing min --json");
  CHECK(ran.number("jobs/0/ranks") == 3);
  CHECK(ran.number("jobs/0/throughput") == doctest::Approx(0.25));
  CHECK(ran.number("jobs/1/throughput") == doctest::Approx(1));
}

TEST_CASE("a step of a collective is a job") {
  // On a line, step k of recursive doubling sends 2^(k-1) ranks each way across the middle of their block.
  const std::string near = "collective:algorithm=recursive-doubling,step=2,ranks=4";
  const std::string far = "collective:algorithm=recursive-doubling,step=3,ranks=8";
  check_jobs("mesh:12 --routing min --job " + near + " --job " + far, {0.5, 0.25}, {0.5, 0.25});

  const Scratch folder;
  folder.write("s.toml", fmt::format("topology = 'mesh:12'\nrouting = 'min'\njob = [['{}', '{}']]\n", near, far));
  REQUIRE(run("study " + folder.path("s.toml") + " --out " + folder.path("out")).exit == 0);
  CHECK(contains(read_file(folder.path("out/results.csv")), "0.5 0.25,0.5 0.25"));
}

TEST_CASE("jobs that do not fit are refused with the cause") {
  const auto message = [](const std::string& jobs) {
    return run("rates dragonfly:p=2,a=4,h=2 --routing min " + jobs).err;
  };
  CHECK(contains(message("--job uniform:ranks=40 --job uniform:ranks=40"), "80 ranks in all, but the network has 72"));
  CHECK(contains(message("--job shift:by=8,ranks=32,load=0.5 --job uniform:ranks=8"), "the most that can is 0.125"));
  CHECK(contains(message("--job adversarial"), "ranks=N"));
  CHECK(contains(message("--job uniform:ranks=4,load=0"), "above 0"));
  CHECK(contains(message("--job uniform:ranks=4 --traffic uniform"), "keep one"));
  const Scratch folder;
  CHECK(
      contains(run("rates mesh:2,p=2 --job shift:by=1,ranks=2,load=0.9 --job shift:load=0.6,by=1,ranks=2 --placement " +
                   folder.write("places", "0\n2\n1\n3\n"))
                   .err,
               "0.6 for job 1, 0.4 for job 2"));
}

}  // namespace
}  // namespace loadline::test
