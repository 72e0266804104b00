#pragma once

#include <algorithm>
#include <pugixml.hpp>

#include "core/error.hpp"

namespace loadline::topology {

/// A parsed XML file. pugixml skips a document type declaration, so no entity is ever fetched or expanded.
class XmlFile {
 public:
  /// Text that `was_decoded` no longer has the encoding that its first line declares. `text` must outlive this.
  XmlFile(std::string_view text, const std::string& path, bool was_decoded = false) : text_(text) {
    const auto parsed = document_.load_buffer(text.data(), text.size(), pugi::parse_default | pugi::parse_trim_pcdata,
                                              was_decoded ? pugi::encoding_utf8 : pugi::encoding_auto);
    if (parsed.status == pugi::status_out_of_memory) throw std::bad_alloc();
    if (parsed) return;
    refuse("{}:{}: the XML is broken ({}); correct it, or check that the file is whole", path, line_at(parsed.offset),
           parsed.description());
  }

  pugi::xml_node root() const { return document_.document_element(); }
  /// It counts on from the last element, so ask in the file's order.
  std::size_t line_of(pugi::xml_node element) { return line_at(element.offset_debug()); }

 private:
  std::size_t line_at(std::ptrdiff_t offset) {
    for (; counted_to_ < std::min(offset, std::ssize(text_)); ++counted_to_)
      line_ += text_[counted_to_] == '\n' ? 1 : 0;
    return line_;
  }

  std::string_view text_;
  pugi::xml_document document_;
  std::ptrdiff_t counted_to_ = 0;
  std::size_t line_ = 1;
};

}  // namespace loadline::topology
