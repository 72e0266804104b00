#include <iostream>
#include <loadline/commands.hpp>
#include <sstream>

int main() {
  using namespace loadline;
  const Report worst = commands::worst_case({{"topology", "torus:9"}, {"routing", "min"}});

  std::ostringstream page;
  const Report why =
      commands::explain({{"topology", "torus:9"}, {"traffic", *worst.demand}, {"routing", "min"}, {"report", page}});
  std::cout << why.at("throughput").number() << ' ' << why.table_at("ladder").at(0, "routing").text() << '\n';
  std::cout << page.str().substr(0, 15) << '\n';
}
