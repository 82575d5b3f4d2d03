#include "io/experiment_file.hpp"

#include <fmt/core.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <cerrno>
#include <fstream>
#include <map>
#include <optional>
#include <sstream>
#include <vector>

#include "framework/error.hpp"
#include "framework/settings/faults.hpp"

namespace ferrel {
namespace {

constexpr std::size_t most_bytes = std::size_t{1} << 20;
constexpr std::size_t most_expanded_bytes = 4 * most_bytes;
constexpr std::size_t most_values = 100'000;
constexpr std::size_t most_keys = 1000;
constexpr std::size_t most_items = 10'000;
constexpr std::size_t most_depth = 32;

/// Builds settings from the parser's events. A YAML::Node would hide repeated keys and could hold cycles.
class Builder final : public YAML::EventHandler {
 public:
  Builder(std::string_view source, detail::Faults& faults) : source_(source), faults_(faults) {}

  Setting take_document() { return std::move(document_); }
  std::string where(const YAML::Mark& mark) const { return fmt::format("{}:{}", source_, std::max(mark.line, 0) + 1); }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override { ++documents_; }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    check_tag(mark, tag);
    if (boost::locale::conv::utf_to_utf<char>(text) != text)
      faults_.add(where(mark), "the line is not in UTF-8. Save the file in that encoding.");
    Setting scalar = Setting::scalar(text, where(mark));
    count(scalar, open_.size(), mark);
    add(std::move(scalar), anchor);
  }

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (open_.empty()) return;
    if (const std::optional<Setting>& key = open_.back().key) {
      // In braces, "depth: 2,5 m" is the key "depth" and then the key "5 m".
      const bool after_comma = key->text.find_first_of("0123456789") == 0;
      faults_.add(key->where, fmt::format("'{}' has no value. {}", key->text,
                                          after_comma ? "Write decimals with a point, and thousands with no comma."
                                                      : "Write 'key: value', with a space, or remove the key."));
    } else {
      faults_.add(where(mark), "an entry is empty.");
    }
    OnScalar(mark, "?", anchor, "");
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) refuse(mark, "an alias stands inside what it names.");
    count(found->second, open_.size(), mark);
    add(found->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Setting::list({}, where(mark)), mark, tag, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Setting::map({}, where(mark)), mark, tag, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    Setting setting;
    YAML::anchor_t anchor;
    std::optional<Setting> key;  // of a map that waits for the value
  };

  [[noreturn]] void refuse(const YAML::Mark& mark, std::string_view message) const {
    throw InputError(fmt::format("{}: {}", where(mark), message));
  }

  void check_tag(const YAML::Mark& mark, const std::string& tag) {
    if (tag == "?" || tag == "!" || tag.starts_with("tag:yaml.org,2002:")) return;
    faults_.add(where(mark),
                fmt::format("the tag '{}' has no meaning here. Put text that starts with ! in quotes.", tag));
  }

  void count(const Setting& setting, std::size_t depth, const YAML::Mark& mark) {
    if (documents_ > 0) refuse(mark, "a second document starts here; a file holds one. Remove the '---'.");
    if (depth > most_depth) refuse(mark, fmt::format("nesting is deeper than the limit of {}.", most_depth));
    bytes_ += setting.text.size();
    if (++values_ > most_values || bytes_ > most_expanded_bytes) {
      refuse(mark, fmt::format("more than the limit of {} values or 4 MiB, with aliases expanded.", most_values));
    }
    for (const Setting& item : setting.items) count(item, depth + 1, mark);
    for (const auto& [key, value] : setting.entries) {
      bytes_ += key.size();
      count(value, depth + 1, mark);
    }
  }

  void open(Setting setting, const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor) {
    check_tag(mark, tag);
    count(setting, open_.size(), mark);
    open_.push_back({std::move(setting), anchor, std::nullopt});
  }

  void close() {
    Open finished = std::move(open_.back());
    open_.pop_back();
    add(std::move(finished.setting), finished.anchor);
  }

  void add(Setting setting, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = setting;
    if (open_.empty()) {
      document_ = std::move(setting);
      return;
    }
    Open& parent = open_.back();
    if (parent.setting.is_list()) {
      if (parent.setting.items.size() >= most_items)
        throw InputError(fmt::format("{}: a list has more than the limit of {} entries.", setting.where, most_items));
      parent.setting.items.push_back(std::move(setting));
    } else if (parent.key) {
      add_entry(parent.setting, *parent.key, std::move(setting));
      parent.key.reset();
    } else {
      parent.key = std::move(setting);
    }
  }

  void add_entry(Setting& map, const Setting& key, Setting value) {
    if (map.entries.size() >= most_keys) {
      throw InputError(fmt::format("{}: a map has more than the limit of {} keys.", key.where, most_keys));
    }
    if (!key.is_scalar()) {
      faults_.add(key.where, "a key must be a word, not a list or a map.");
    } else if (const Setting* first = map.find(key.text)) {
      faults_.add(key.where, fmt::format("'{}' is given twice; it is also at {}.", key.text, first->where));
    } else {
      value.where = key.where;
      map.entries.emplace_back(key.text, std::move(value));
    }
  }

  std::string_view source_;
  detail::Faults& faults_;
  Setting document_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Setting> anchors_;
  int documents_ = 0;
  std::size_t values_ = 0;
  std::size_t bytes_ = 0;
};

/// YAML forbids indenting with tabs, but yaml-cpp reads some such lines at the wrong depth and says nothing.
/// A no-break space, which comes with text copied from a page, looks like a space and is a letter; a code fence comes
/// the same way.
void find_stray_marks(std::string_view text, std::string_view source, detail::Faults& faults) {
  std::istringstream lines{std::string(text)};
  int number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    const std::size_t content = line.find_first_not_of(" \t\r");
    if (content != std::string::npos && line[content] != '#' && line.find('\t') < content) {
      faults.add(fmt::format("{}:{}", source, number), "the line is indented with a tab. Use spaces.");
    } else if (line.find("\u00a0") < line.find('#')) {
      faults.add(fmt::format("{}:{}", source, number), "the line has a no-break space. Type its spaces again.");
    } else if (line.starts_with("```")) {
      faults.add(fmt::format("{}:{}", source, number), "the line is a Markdown code fence. Remove it.");
    }
  }
}

void emit(YAML::Emitter& out, const Setting& setting) {
  if (setting.is_scalar()) {
    out << setting.text;
  } else if (setting.is_list()) {
    if (std::ranges::all_of(setting.items, &Setting::is_scalar)) out << YAML::Flow;
    out << YAML::BeginSeq;
    for (const Setting& item : setting.items) emit(out, item);
    out << YAML::EndSeq;
  } else {
    if (setting.entries.empty()) out << YAML::Flow;
    out << YAML::BeginMap;
    for (const auto& [key, value] : setting.entries) {
      out << YAML::Key << key << YAML::Value;
      emit(out, value);
    }
    out << YAML::EndMap;
  }
}

}  // namespace

Setting parse_yaml(std::string_view text, std::string_view source) {
  if (text.size() > most_bytes) throw InputError(fmt::format("{}: larger than the limit of 1 MiB.", source));
  std::string lines(text);
  // In YAML a carriage return alone ends a line, but not in yaml-cpp.
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\r') continue;
    const std::size_t next = text.find_first_not_of('\0', i + 1);  // UTF-16 has a zero byte between the two.
    if (next == std::string_view::npos || text[next] != '\n') lines[i] = '\n';
  }
  detail::Faults faults;
  find_stray_marks(lines, source, faults);
  faults.throw_if_any();

  Builder builder(source, faults);
  std::istringstream stream(lines);
  try {
    YAML::Parser parser(stream);
    if (parser.HandleNextDocument(builder)) parser.HandleNextDocument(builder);
    if (parser) faults.add(source, "there is text after the end of the document.");
  } catch (const YAML::Exception& error) {
    faults.add(builder.where(error.mark),
               fmt::format("not valid YAML ({}). Check the indentation, brackets and quotes.", error.msg));
  }
  faults.throw_if_any();
  return builder.take_document();
}

Setting read_experiment_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text(most_bytes + 1, '\0');
  if (file) file.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (!file.is_open() || file.bad()) {
    throw InputError(fmt::format("cannot read {}: {}.", path.string(), std::generic_category().message(errno)));
  }
  text.resize(file.gcount());
  Setting experiment = parse_yaml(text, path.string());
  if (!experiment.is_map() || experiment.entries.empty()) {
    throw InputError(fmt::format("{}: an experiment is a YAML map with 'duration' and 'components'.", path.string()));
  }
  return experiment;
}

std::string to_yaml(const Setting& setting) {
  YAML::Emitter out;
  emit(out, setting);
  return std::string(out.c_str()) + "\n";
}

}  // namespace ferrel
