#pragma once

#include <string>
#include <string_view>

#include "input/formats/format.hpp"

namespace wmark::test {

// What a splitter made of some text, together with the padded copy that it points into.
struct Split {
  Split(Splitter& splitter, std::string_view text, size_t fields)
      : padded(std::string(text) + std::string(kTextPadding, '\0')), lexemes(fields) {
    batch.text = {padded.data(), text.size()};
    splitter.split(batch, lexemes);
  }
  Split(const Split&) = delete;
  Split& operator=(const Split&) = delete;

  std::string padded;
  Batch batch;
  LexemeTable lexemes;
};

}  // namespace wmark::test
