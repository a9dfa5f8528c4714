// The C API of wavesmith.h for C++17: handles that free themselves, and exceptions for failures.
// It is all inline, so it works with any compiler and standard library.
#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "wavesmith/wavesmith.h"

namespace wavesmith {
inline namespace v1 {

inline std::string_view version() { return wavesmith_version(); }

/// Copies share one result. Views and records live as long as any of them.
class Result {
 public:
  explicit Result(wavesmith_result* handle) : handle_(handle, wavesmith_result_free) {}

  wavesmith_status status() const { return wavesmith_result_status(get()); }
  bool ok() const { return status() == WAVESMITH_OK; }
  std::string_view data() const {
    return {wavesmith_result_data(get()), wavesmith_result_size(get())};
  }
  std::string_view messages() const { return wavesmith_result_messages(get()); }
  std::string_view printed() const { return wavesmith_result_printed(get()); }

  std::vector<const wavesmith_diagnostic*> diagnostics() const {
    return list<const wavesmith_diagnostic*>(wavesmith_result_diagnostic);
  }
  std::vector<std::string_view> included() const {
    return list<std::string_view>(wavesmith_result_included);
  }
  std::vector<const wavesmith_kernel*> kernels() const {
    return list<const wavesmith_kernel*>(wavesmith_result_kernel);
  }

  const wavesmith_result* get() const { return handle_.get(); }

 private:
  template <typename Item, typename Reader>
  std::vector<Item> list(Reader read) const {
    std::vector<Item> items;
    while (const auto* item = read(get(), items.size())) items.emplace_back(item);
    return items;
  }

  std::shared_ptr<wavesmith_result> handle_;
};

/// A job failed. what() has the messages.
class Error : public std::runtime_error {
 public:
  explicit Error(Result result)
      : std::runtime_error(std::string(result.messages())), result_(std::move(result)) {}

  const Result& result() const { return result_; }

 private:
  Result result_;
};

namespace detail {

template <typename Handle>
using Owner = std::unique_ptr<Handle, void (*)(Handle*)>;

template <typename Handle>
Owner<Handle> own(Handle* handle, void (*free)(Handle*)) {
  if (handle == nullptr) throw std::bad_alloc();
  return {handle, free};
}

inline Result or_throw(wavesmith_result* handle, wavesmith_status tolerated = WAVESMITH_OK) {
  Result result(handle);
  if (result.status() == WAVESMITH_OUT_OF_MEMORY) throw std::bad_alloc();
  if (!result.ok() && result.status() != tolerated) throw Error(result);
  return result;
}

}  // namespace detail

/// A bad value is thrown by the job that is given it.
class Options {
 public:
  /// Returns a file's contents, or nothing to leave it to the include directories. What it throws
  /// becomes an error at the directive.
  using Includer = std::function<std::optional<std::string>(std::string_view name)>;

  Options() = default;
  explicit Options(const std::string& target) { set(WAVESMITH_TARGET, target); }

  Options& set(wavesmith_text_option which, const std::string& text) {
    wavesmith_options_set_text(get(), which, text.c_str());
    return *this;
  }
  Options& set(wavesmith_number_option which, uint64_t number) {
    wavesmith_options_set_number(get(), which, number);
    return *this;
  }
  Options& set(wavesmith_flag which, bool on = true) {
    wavesmith_options_set_flag(get(), which, on ? 1 : 0);
    return *this;
  }
  Options& define(const std::string& symbol, int64_t value) {
    wavesmith_options_define(get(), symbol.c_str(), value);
    return *this;
  }
  Options& include_with(Includer includer) {
    includer_ = std::make_shared<Includer>(std::move(includer));
    wavesmith_options_set_include_callback(get(), *includer_ ? answer : nullptr, includer_.get());
    return *this;
  }

  wavesmith_options* get() { return handle_.get(); }
  const wavesmith_options* get() const { return handle_.get(); }

 private:
  friend class Session;

  static void answer(void* includer, const char* name, wavesmith_include* request) noexcept {
    try {
      if (const std::optional<std::string> text = (*static_cast<Includer*>(includer))(name)) {
        wavesmith_include_provide(request, nullptr, text->data(), text->size());
      }
    } catch (const std::exception& error) {
      wavesmith_include_refuse(request, error.what());
    } catch (...) {
      wavesmith_include_refuse(request, "an unknown exception");
    }
  }

  detail::Owner<wavesmith_options> handle_ =
      detail::own(wavesmith_options_new(), wavesmith_options_free);
  std::shared_ptr<Includer> includer_;
};

// The jobs. Each throws Error if it fails.

inline Result assemble(std::string_view source, const Options& options = {},
                       const char* name = nullptr) {
  return detail::or_throw(wavesmith_assemble(options.get(), name, source.data(), source.size()));
}

inline Result expand(std::string_view source, const Options& options = {},
                     const char* name = nullptr) {
  return detail::or_throw(wavesmith_expand(options.get(), name, source.data(), source.size()));
}

inline Result link(const std::vector<std::string_view>& objects, const Options& options = {}) {
  std::vector<wavesmith_input> inputs;
  inputs.reserve(objects.size());
  for (const std::string_view bytes : objects)
    inputs.push_back({nullptr, bytes.data(), bytes.size()});
  return detail::or_throw(wavesmith_link(options.get(), inputs.data(), inputs.size()));
}

inline Result disassemble(std::string_view binary, const Options& options = {},
                          const char* name = nullptr) {
  return detail::or_throw(wavesmith_disassemble(options.get(), name, binary.data(), binary.size()));
}

inline Result inspect(std::string_view binary, const Options& options = {},
                      const char* name = nullptr) {
  return detail::or_throw(wavesmith_inspect(options.get(), name, binary.data(), binary.size()));
}

inline Result list_instructions(std::string_view input, const Options& options = {},
                                const char* name = nullptr) {
  return detail::or_throw(
      wavesmith_list_instructions(options.get(), name, input.data(), input.size()));
}

inline Result help(const char* topic, const Options& options = {}, unsigned flags = 0) {
  return detail::or_throw(wavesmith_help(options.get(), topic, flags));
}

inline Result diff(std::string_view before, std::string_view input, const Options& options = {},
                   const char* name = nullptr) {
  const wavesmith_input old{nullptr, before.data(), before.size()};
  return detail::or_throw(wavesmith_diff(options.get(), &old, name, input.data(), input.size()));
}

/// Findings are not thrown, here or by `fix`: ok() is false if one is an error.
inline Result check(std::string_view input, const Options& options = {},
                    const char* name = nullptr) {
  return detail::or_throw(wavesmith_check(options.get(), name, input.data(), input.size()),
                          WAVESMITH_CHECK_FAILED);
}

/// Only the findings that are new or worse since `baseline`.
inline Result check_against(std::string_view baseline, std::string_view input,
                            const Options& options = {}, const char* name = nullptr) {
  const wavesmith_input old{nullptr, baseline.data(), baseline.size()};
  return detail::or_throw(
      wavesmith_check_against(options.get(), &old, name, input.data(), input.size()),
      WAVESMITH_CHECK_FAILED);
}

inline Result fix(std::string_view source, const Options& options = {},
                  const char* name = nullptr) {
  return detail::or_throw(wavesmith_fix(options.get(), name, source.data(), source.size()),
                          WAVESMITH_CHECK_FAILED);
}

inline Result encode(std::string_view instruction, const Options& options) {
  return detail::or_throw(wavesmith_encode(options.get(), instruction.data(), instruction.size()));
}

struct Decoded {
  std::string text;
  size_t size = 0;  ///< In bytes.
};

inline Decoded decode(std::string_view code, const Options& options) {
  Decoded decoded;
  decoded.text =
      detail::or_throw(wavesmith_decode(options.get(), code.data(), code.size(), &decoded.size))
          .data();
  return decoded;
}

/// A grid and a kernel's arguments. A bad value is thrown by `run`.
class Launch {
 public:
  Launch& groups(uint32_t x, uint32_t y = 1, uint32_t z = 1) {
    wavesmith_launch_set_groups(get(), x, y, z);
    return *this;
  }
  Launch& group_size(uint32_t x, uint32_t y = 1, uint32_t z = 1) {
    wavesmith_launch_set_group_size(get(), x, y, z);
    return *this;
  }
  Launch& set(wavesmith_launch_option which, uint64_t number) {
    wavesmith_launch_set_number(get(), which, number);
    return *this;
  }

  /// The profile is the data of the run's result.
  Launch& profile(wavesmith_profile_form form = WAVESMITH_PROFILE_JSON,
                  uint64_t timeline_group = 0) {
    wavesmith_launch_set_profile(get(), form, timeline_group);
    return *this;
  }
  Launch& assume(const std::string& name, uint64_t value) {
    wavesmith_launch_assume(get(), name.c_str(), value);
    return *this;
  }

  /// The items are not copied. If they are const, the kernel may only read them.
  template <typename Item>
  Launch& buffer(Item* items, size_t count) {
    wavesmith_launch_add_buffer(
        get(), items, count * sizeof(Item),
        std::is_const_v<Item> ? WAVESMITH_BUFFER_IN : WAVESMITH_BUFFER_INOUT);
    return *this;
  }
  template <typename Value>
  Launch& value(const Value& argument) {
    static_assert(std::is_trivially_copyable_v<Value> && !std::is_pointer_v<Value>);
    wavesmith_launch_add_value(get(), &argument, sizeof argument);
    return *this;
  }
  Launch& lds(uint32_t size) {
    wavesmith_launch_add_lds(get(), size);
    return *this;
  }

  /// These move the argument that was added last.
  Launch& named(const std::string& name) {
    wavesmith_launch_place_by_name(get(), name.c_str());
    return *this;
  }
  Launch& at_offset(uint64_t offset) {
    wavesmith_launch_place_at_offset(get(), offset);
    return *this;
  }

  /// Gets the trace and the prints. If it throws, the run is cancelled.
  using Writer = std::function<void(std::string_view lines)>;

  Launch& output(Writer writer) {
    writer_ = std::make_shared<Writer>(std::move(writer));
    wavesmith_launch_set_output_callback(get(), *writer_ ? write : nullptr, writer_.get());
    return *this;
  }
  Launch& trace_at(const std::string& code) {
    wavesmith_launch_trace_at(get(), code.c_str());
    return *this;
  }
  Launch& trace_group(uint32_t x, uint32_t y = 0, uint32_t z = 0) {
    wavesmith_launch_trace_group(get(), x, y, z);
    return *this;
  }
  Launch& print(const std::string& request) {
    wavesmith_launch_print(get(), request.c_str());
    return *this;
  }

  wavesmith_launch* get() { return handle_.get(); }
  const wavesmith_launch* get() const { return handle_.get(); }

 private:
  friend class Session;

  static int write(void* writer, const char* text, size_t size) noexcept {
    try {
      (*static_cast<Writer*>(writer))({text, size});
      return 1;
    } catch (...) {
      return 0;
    }
  }

  std::shared_ptr<Writer> writer_;
  detail::Owner<wavesmith_launch> handle_ =
      detail::own(wavesmith_launch_new(), wavesmith_launch_free);
};

/// A finding that is an error is thrown.
inline Result run(std::string_view code, const Launch& launch, const Options& options = {},
                  const char* name = nullptr) {
  return detail::or_throw(
      wavesmith_run(options.get(), name, code.data(), code.size(), launch.get()));
}

/// A paused launch. Its members throw Error, also for a finding that stops the run.
class Session {
 public:
  Session(std::string_view code, const Launch& launch, const Options& options = {},
          const char* name = nullptr)
      : writer_(launch.writer_), includer_(options.includer_) {
    wavesmith_session* handle = nullptr;
    wavesmith_result* const result =
        wavesmith_start(options.get(), name, code.data(), code.size(), launch.get(), &handle);
    handle_.reset(handle);
    detail::or_throw(result);
  }

  Session& select(uint32_t wave, uint32_t x = 0, uint32_t y = 0, uint32_t z = 0) {
    detail::or_throw(wavesmith_session_select(get(), x, y, z, wave));
    return *this;
  }

  /// Valid until the next call.
  const wavesmith_wave& wave() {
    const wavesmith_wave* const record = wavesmith_session_wave(get());
    if (record == nullptr) throw std::bad_alloc();
    return *record;
  }

  /// These two give false once the wave has ended.
  bool step(uint64_t count = 1) {
    detail::or_throw(wavesmith_session_step(get(), count));
    return wave().state != WAVESMITH_WAVE_ENDED;
  }
  bool run_to(const std::string& place) {
    detail::or_throw(wavesmith_session_run_to(get(), place.c_str()));
    return wave().state != WAVESMITH_WAVE_ENDED;
  }

  Result finish() { return detail::or_throw(wavesmith_session_finish(get())); }

  /// They are not thrown: ok() is false if one is an error.
  Result findings() {
    return detail::or_throw(wavesmith_session_findings(get()), WAVESMITH_RUN_FAILED);
  }

  template <typename Item = uint32_t>
  std::vector<Item> read(const std::string& registers) {
    return items_of<Item>(wavesmith_session_read(get(), registers.c_str()));
  }
  template <typename Item>
  void write(const std::string& registers, const Item* items, size_t count) {
    detail::or_throw(
        wavesmith_session_write(get(), registers.c_str(), items, count * sizeof(Item)));
  }
  template <typename Item = uint32_t>
  std::vector<Item> read_lds(uint64_t offset, size_t count) {
    return items_of<Item>(wavesmith_session_read_lds(get(), offset, count * sizeof(Item)));
  }
  template <typename Item>
  void write_lds(uint64_t offset, const Item* items, size_t count) {
    detail::or_throw(wavesmith_session_write_lds(get(), offset, items, count * sizeof(Item)));
  }

  wavesmith_session* get() { return handle_.get(); }

 private:
  template <typename Item>
  static std::vector<Item> items_of(wavesmith_result* handle) {
    static_assert(std::is_trivially_copyable_v<Item>);
    const Result result = detail::or_throw(handle);
    std::vector<Item> items(result.data().size() / sizeof(Item));
    result.data().copy(reinterpret_cast<char*>(items.data()), items.size() * sizeof(Item));
    return items;
  }

  std::shared_ptr<Launch::Writer> writer_;
  std::shared_ptr<Options::Includer> includer_;
  detail::Owner<wavesmith_session> handle_{nullptr, wavesmith_session_free};
};

/// A bad value is thrown by `write`.
class Pal {
 public:
  Pal(uint32_t major, uint32_t minor)
      : handle_(detail::own(wavesmith_pal_new(major, minor), wavesmith_pal_free)) {}

  Pal& add_register_bits(uint32_t number, uint32_t bits) {
    wavesmith_pal_add_register_bits(get(), number, bits);
    return *this;
  }
  Pal& set_entry_point(wavesmith_pal_stage stage, const std::string& symbol) {
    wavesmith_pal_set_entry_point(get(), stage, symbol.c_str());
    return *this;
  }
  Pal& set_resource(wavesmith_pal_stage stage, wavesmith_pal_resource resource, uint64_t amount) {
    wavesmith_pal_set_resource(get(), stage, resource, amount);
    return *this;
  }
  Pal& set_function_resource(const std::string& function, wavesmith_pal_resource resource,
                             uint64_t amount) {
    wavesmith_pal_set_function_resource(get(), function.c_str(), resource, amount);
    return *this;
  }
  Pal& set_field(wavesmith_pal_stage stage, const std::string& key, uint64_t value) {
    wavesmith_pal_set_field(get(), stage, key.c_str(), value);
    return *this;
  }
  Pal& set_flag(wavesmith_pal_stage stage, const std::string& key, bool on = true) {
    wavesmith_pal_set_flag(get(), stage, key.c_str(), on ? 1 : 0);
    return *this;
  }
  Pal& add_yaml(std::string_view yaml) {
    wavesmith_pal_add_yaml(get(), yaml.data(), yaml.size());
    return *this;
  }

  Result write(wavesmith_pal_form form = WAVESMITH_PAL_DIRECTIVE) const {
    return detail::or_throw(wavesmith_pal_write(handle_.get(), form));
  }

  wavesmith_pal* get() { return handle_.get(); }

 private:
  detail::Owner<wavesmith_pal> handle_;
};

}  // namespace v1
}  // namespace wavesmith
