#pragma once

#include "core/engine/Stamps.h"
#include "core/model/Message.h"

#include <memory>

namespace passlight {

struct InputFile;
struct Outcome;
struct StageIr;

/// Answers the requests of core/model/Protocol.h, from the IR that this process holds.
class RequestHandler {
public:
  /// Registers all passes and dialects.
  RequestHandler();
  RequestHandler(const RequestHandler &) = delete;
  RequestHandler &operator=(const RequestHandler &) = delete;
  ~RequestHandler();

  struct Answer {
    Message message;
    /// This process now holds a new stage.
    bool isStage = false;
  };

  Answer answer(const Message &message);

private:
  /// Gives it a new stage.
  Outcome load(InputFile input);

  std::unique_ptr<DialectRegistry> registry;
  std::unique_ptr<StageIr> stage;
  /// Of the passes that run with stamps, one after another.
  Stamps stamps;
};

} // namespace passlight
