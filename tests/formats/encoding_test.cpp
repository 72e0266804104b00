#include "formats/outline.hpp"
#include "loadline/traffic.hpp"

namespace loadline::test {
namespace {

/// Latin-1 text as UTF-16, low byte first.
std::string wide(std::string_view text) {
  std::string bytes;
  for (const char letter : text) bytes += {letter, '\0'};
  return bytes;
}

const std::string latin_links = "a Z\xFCrich\nZ\xFCrich b\n";
const std::string two_links = "Zürich-a Zürich-b";

}  // namespace

TEST_CASE("a byte-order mark or the key encoding says how text is decoded") {
  check_links({"\xFF\xFE" + wide(latin_links)}, two_links);
  check_links({wide(latin_links)}, two_links, ",encoding=utf-16le");
  check_links({latin_links, "\xFF\xFE" + wide(latin_links)}, two_links, ",encoding=windows-1252");
  const std::string xml =
      "<?xml version='1.0' encoding='ISO-8859-1'?><graphml><graph><node id='a'/><node id='Z\xFCrich'/>"
      "<edge source='a' target='Z\xFCrich'/></graph></graphml>";
  for (const char* keys : {"", ",encoding=latin1"}) check_links({xml}, "Zürich-a", keys);
  CHECK(contains(refusal([] { network_in(latin_links, ",encoding=klingon"); }), "encoding=klingon is not known"));
}

TEST_CASE("a name that does not decode is refused, and a comment is not") {
  const std::string chinese = "\xB1\xB1\xBE\xA9 a\n\xC9\xCF\xBA\xA3 a\n";
  check_refused({{chinese, "input:1: the name"}, {latin_links, "encoding="}, {"a b\nb \uFFFD\n", "input:2: the name"}});
  check_links({chinese}, "a-上海 a-北京", ",encoding=gbk");
  CHECK(contains(refusal([] { network_in(latin_links, ",encoding=ascii"); }), "not valid ascii text"));
  check_links({"# Z\xFCrich\na b\n"}, "a-b");
}

TEST_CASE("traffic is decoded as a network is") {
  const Scratch scratch;
  const Topology network = network_in("a Zürich\n");
  const std::string file = scratch.write("pairs.csv", "src,dst,rate\na,Z\xFCrich,1\n");
  CHECK(contains(refusal([&] { make_traffic(network, file); }), "encoding="));
  CHECK(make_traffic(network, file + ",encoding=windows-1252").rates()[0].destination == 1);
}

}  // namespace loadline::test
