// The one function that the page calls. lab/page/types.js describes its requests and replies.
#include <map>
#include <sstream>

#include "bridge/catalogue.hpp"
#include "bridge/host.hpp"
#include "bridge/inquiry.hpp"
#include "bridge/live_run.hpp"
#include "commands/improve/improve.hpp"
#include "core/ambient.hpp"
#include "core/memory.hpp"

namespace loadline::lab {
namespace {

Inquiry& inquiry_for(const Json& request) {
  static Json question;
  static std::unique_ptr<Inquiry> latest;
  const Json asked = Json::array({request.at("options"), request.at("files")});
  if (!latest || asked != question) {
    latest.reset();
    latest = std::make_unique<Inquiry>(request);
    question = asked;
  }
  return *latest;
}

Json measure(const Json& request) {
  const commands::Command simulate = commands::simulate_command();
  const auto call = invoke(simulate, request);
  checked_workload(*call);
  return rendered(simulate.body(*call));
}

/// Searches for a better placement than the ranks in order. `list` is the file that it would write.
Json place(const Json& request) {
  const auto asked = invoke(commands::throughput_command(), request);
  const commands::Command improve = commands::improve_placement_command();
  std::ostringstream list;
  Options options = options_for(improve, *asked);
  commands::Invocation call(improve, options.set("topology", asked->network()).set("out", list), page_control());
  Json reply = rendered(improve.body(call));
  reply["list"] = list.str();
  return reply;
}

Json answer(const Json& request) {
  static std::unique_ptr<LiveRun> run;
  const auto text = [&](const char* key) { return request.at(key).get<std::string>(); };
  const std::map<std::string, std::function<Json()>> calls = {
      {"catalogue", catalogue},
      {"network", [&] { return inquiry_for(request).network(); }},
      {"throughput", [&] { return inquiry_for(request).throughput(); }},
      {"explain", [&] { return inquiry_for(request).explanation(text("show")); }},
      {"flow", [&] { return inquiry_for(request).flow(text("flow")); }},
      {"partners", [&] { return inquiry_for(request).partners(text("router")); }},
      {"measure", [&] { return measure(request); }},
      {"place", [&] { return place(request); }},
      {"advance",
       [&] {
         if (!run || request.contains("options")) run = std::make_unique<LiveRun>(request);
         return run->advance(request.at("cycles").get<sim::Cycle>());
       }},
  };
  return {{"reply", calls.at(text("call"))()}};
}

Json refusal(const std::string& field, const std::string& message, bool is_too_large = false) {
  return {{"refusal", {{"field", field}, {"message", message}, {"isTooLarge", is_too_large}}}};
}

Json answer_or_refusal(const char* request) {
  try {
    const AmbientScope entered({.spelling = page_control().spelling});
    return answer(Json::parse(request));
  } catch (const FieldError& error) {
    return refusal(error.field, error.what());
  } catch (const MemoryRefusal& error) {
    return refusal("topology", error.what(), true);
  } catch (const InputError& error) {
    return refusal("", error.what());
  } catch (const std::bad_alloc&) {
    return refusal("topology", "the work is past the limit of a browser's memory; choose a smaller network", true);
  } catch (const std::exception& error) {
    return refusal("", std::string("internal fault: ") + error.what());
  }
}

}  // namespace
}  // namespace loadline::lab

extern "C" void lab_call(const char* request, void (*send)(const char*), char* (*serve)(const char*)) {
  loadline::lab::host = {send, serve};
  loadline::lab::send(loadline::lab::answer_or_refusal(request));
}
