#pragma once

#include <string_view>

// The files in page/, which the build embeds.
namespace wmark {

extern const std::string_view kPageTemplate;
extern const std::string_view kPageStyle;
extern const std::string_view kPageScript;

}  // namespace wmark
