#include "core/protocol/engine/Patterns.h"

#include "core/protocol/engine/Message.h"
#include "core/support/Text.h"

namespace passlight::protocol {

std::string PatternLog::serialize() const {
  std::string bytes;
  appendArray(bytes, trials);
  appendArray(bytes, counts);
  appendArray(bytes, given);
  appendArray(bytes, std::vector<uint8_t>{hasConversion, hasFailed});
  for (const std::string &text : texts)
    appendArray(bytes, text);
  return bytes;
}

PatternLog PatternLog::deserialize(std::string_view bytes) {
  PatternLog log;
  log.trials = takeArray<std::vector<PatternTrial>>(bytes);
  log.counts = takeArray<std::vector<int64_t>>(bytes);
  log.given = takeArray<std::vector<GivenPattern>>(bytes);
  auto flags = takeArray<std::vector<uint8_t>>(bytes);
  log.hasConversion = flags.at(0);
  log.hasFailed = flags.at(1);
  for (log.texts.clear(); !bytes.empty();)
    log.texts.push_back(takeArray<std::string>(bytes));
  return log;
}

TextIndex PatternLogBuilder::intern(std::string_view text) {
  auto [entry, isNew] = indexOfText.try_emplace(std::string(text), log.texts.size());
  if (isNew)
    log.texts.emplace_back(text);
  return entry->second;
}

TextIndex PatternLogBuilder::internPattern(std::string_view debugName) {
  auto found = indexOfPattern.find(debugName);
  if (found == indexOfPattern.end())
    found = indexOfPattern.emplace(debugName, intern(shortenPatternName(debugName))).first;
  return found->second;
}

void PatternLogBuilder::add(const PatternTrial &trial) {
  auto [entry, isNew] = indexOfTrial.try_emplace(trial, log.trials.size());
  if (isNew) {
    log.trials.push_back(trial);
    log.counts.push_back(0);
  }
  ++log.counts[entry->second];
}

std::string shortenPatternName(std::string_view debugName) {
  std::string name(trim(debugName));
  for (std::string_view noise : {"(anonymous namespace)::", "{anonymous}::", "mlir::"})
    for (size_t at = name.find(noise); at != npos; at = name.find(noise, at))
      name.erase(at, noise.size());
  return name.empty() ? "an unnamed pattern" : name;
}

} // namespace passlight::protocol
