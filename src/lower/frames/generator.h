// Generates the code of one function's pseudo-instructions. The parts that differ between callable
// and entry functions are in callable.cpp and entry.cpp.
#pragma once

#include "lower/frames/frame.h"

namespace wavesmith::lower {

struct FrameCode {
  std::vector<Sequence> code;  ///< For each pseudo-instruction.
  uint32_t frame_bytes = 0;
  uint32_t outgoing_bytes = 0;
  bool is_dynamic = false;
};

class Generator {
 public:
  virtual ~Generator() = default;

  /// Throws SourceError.
  FrameCode run() const;

 protected:
  explicit Generator(const FrameContext& subject);

  virtual void enter(CodeBuilder& code) const = 0;
  virtual void leave(CodeBuilder& code) const = 0;

  /// Sets up the callee's implicit inputs, which are all below s16 or in v31.
  virtual void prepare_call(CodeBuilder& code, const Call& call) const = 0;

  const FunctionDeclaration& declaration_;
  const Body& body_;
  const Calls& calls_;
  const Target& target_;
  Frame frame_;

 private:
  void access(CodeBuilder& code, const Pseudo& pseudo) const;
  void find_greatest_size(CodeBuilder& code, Register sizes, size_t index) const;
  void allocate(CodeBuilder& code, const Pseudo& pseudo, size_t index) const;
  void find_callee(CodeBuilder& code, Symbol& callee) const;
  void call(CodeBuilder& code, const Pseudo& pseudo, const Call& call) const;
  void claim_room(const Sequence& sequence, const char* where) const;
};

FrameCode lower_callable(const FrameContext& subject);

}  // namespace wavesmith::lower
