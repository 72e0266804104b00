#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>

#include "topology/formats/drawing.hpp"

namespace loadline::topology {

std::string composed(std::string_view name) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normaliser = icu::Normalizer2::getNFKCInstance(status);
  ensure(normaliser != nullptr, "ICU lacks its data");
  std::string text;
  icu::StringByteSink<std::string> sink(&text);
  normaliser->normalizeUTF8(0, {name.data(), static_cast<std::int32_t>(name.size())}, sink, nullptr, status);
  return text;
}

}  // namespace loadline::topology
