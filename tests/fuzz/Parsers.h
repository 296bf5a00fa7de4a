#pragma once

#include <string_view>

namespace passlight::test {

/// Gives the bytes to the parsers of that kind, "logs", "commands" or "bundles", and uses what they
/// make of them. Whatever the bytes, they may only be refused with an InputError, which is caught.
/// False if they were.
bool tryParsers(std::string_view kind, std::string_view bytes);

} // namespace passlight::test
