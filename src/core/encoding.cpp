#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include "core/error.hpp"
#include "core/tables/lines.hpp"

namespace loadline {

std::string decoded(std::string bytes, const std::string& encoding) {
  const auto size = static_cast<std::int32_t>(bytes.size());
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t mark_size = 0;
  const char* marked = ucnv_detectUnicodeSignature(bytes.data(), size, &mark_size, &status);
  if (marked == nullptr && encoding.empty()) return bytes;
  const icu::LocalUConverterPointer converter(ucnv_open(marked != nullptr ? marked : encoding.c_str(), &status));
  if (U_FAILURE(status) != 0) {
    refuse("encoding={} is not known; give a name such as windows-1252, gbk, shift_jis or utf-16le", encoding);
  }
  const icu::UnicodeString letters(bytes.data() + mark_size, size - mark_size, converter.getAlias(), status);
  if (U_FAILURE(status) != 0) throw std::bad_alloc();
  std::string text;
  return letters.toUTF8String(text);
}

std::string composed(std::string_view name) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normaliser = icu::Normalizer2::getNFKCInstance(status);
  ensure(normaliser != nullptr, "ICU lacks its data");
  std::string text;
  icu::StringByteSink<std::string> sink(&text);
  normaliser->normalizeUTF8(0, {name.data(), static_cast<std::int32_t>(name.size())}, sink, nullptr, status);
  return text;
}

}  // namespace loadline
