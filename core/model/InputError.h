#pragma once

#include <stdexcept>

namespace passlight {

/// Something the user typed or supplied is wrong. The message is written for them.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

} // namespace passlight
