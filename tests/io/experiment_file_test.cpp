#include "io/experiment_file.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "framework/error.hpp"

namespace ferrel {
namespace {

using testing::HasSubstr;

std::string refusal_of(const std::string& text) {
  try {
    parse_yaml(text, "earth.yaml");
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(ExperimentFile, KeepsTextOrderAndLineNumbers) {
  const Setting file = parse_yaml("# note\nname: 007\nparts:\n  - type: no\n  - {co2: 4e2 ppm}\n", "earth.yaml");
  EXPECT_EQ(to_string(file), "{name: 007, parts: [{type: no}, {co2: 4e2 ppm}]}");
  EXPECT_EQ(file.find("parts")->where, "earth.yaml:3");
  EXPECT_EQ(file.find("parts")->items[1].find("co2")->where, "earth.yaml:5");
}

TEST(ExperimentFile, ReadsTheSameHoweverItWasSaved) {
  for (const char* text :
       {"\uFEFFa: 1 d\nb: [x]\n", "a: 1 d\r\nb:\r\n  - x\r\n", "---\na: '1 d'  \n\n\t\nb: [x]\n...\n",
        "a:\t1 d\t# why\nb: [x]", "a: 1 d\nb: [x,]\n---\n", R"({"a": "1 d", "b": ["x"]})"}) {
    EXPECT_EQ(to_string(parse_yaml(text, "earth.yaml")), "{a: 1 d, b: [x]}") << text;
  }
  for (int mix = 0; mix < 81; ++mix) {
    std::string text;
    int choice = mix;
    for (const std::string line : {"# any line ends", "a: 1 d", "b:", "  - x"}) {
      text += line + (choice % 3 == 0 ? "\r" : choice % 3 == 1 ? "\n" : "\r\n");
      choice /= 3;
    }
    EXPECT_EQ(to_string(parse_yaml(text, "")), "{a: 1 d, b: [x]}") << mix;
  }
  EXPECT_EQ(to_string(parse_yaml("# old line ends\ra: 1 d\rb:\r  - x\r", "")), "{a: 1 d, b: [x]}");
  EXPECT_EQ(to_string(parse_yaml("a: &both [ta, ua]\nb: *both", "")), "{a: [ta, ua], b: [ta, ua]}");
}

TEST(ExperimentFile, NamesTheLineAndTheFix) {
  for (const auto& [text, message] :
       {std::pair{"a: 1\nb: 2\na: 3", "earth.yaml:3: 'a' is given twice; it is also at earth.yaml:1"},
        {"a:\n\tb: 1", "earth.yaml:2: the line is indented with a tab"},
        {"a: 1\nb: {depth: 2,5 m}", "earth.yaml:2: '5 m' has no value. Write decimals with a point"},
        {"a: 400\u00a0km", "earth.yaml:1: the line has a no-break space"},
        {"```yaml\na: 1\n```", "earth.yaml:1: the line is a Markdown code fence"},
        {"a: {depth:2}", "'depth:2' has no value. Write 'key: value', with a space"},
        {"a: 1\nb: 2 \xb0", "earth.yaml:2: the line is not in UTF-8"},
        {"a:\nb: 1", "earth.yaml:1: 'a' has no value"},
        {"a: [1, 2\nb: 3", "not valid YAML"},
        {"a: 1\n---\na: 2", "earth.yaml:3: a second document"},
        {"a: !include other.yaml", "the tag '!include'"},
        {"[a]: 1", "a key must be a word"},
        {"a: &a [*a]", "alias stands inside"}}) {
    EXPECT_THAT(refusal_of(text), HasSubstr(message));
  }
  EXPECT_THROW(read_experiment_file("no/such/file.yaml"), InputError);
  EXPECT_THROW(read_experiment_file("."), InputError);
}

TEST(ExperimentFile, RefusesWhatExceedsItsLimits) {
  EXPECT_THAT(refusal_of("a: " + std::string(1 << 20, 'x')), HasSubstr("limit of 1 MiB"));
  EXPECT_THAT(refusal_of(std::string(5000, '[') + std::string(5000, ']')), HasSubstr("limit of 32"));
  std::string doubling = "a0: &a0 [x, x]\n";
  std::string wide;
  for (int i = 1; i < 1002; ++i) {
    const std::string name = std::to_string(i);
    const std::string last = std::to_string(i - 1);
    doubling += "a" + name + ": &a" + name + " [*a" + last + ", *a" + last + "]\n";
    wide += name + ": x\n";
  }
  EXPECT_THAT(refusal_of(doubling), HasSubstr("limit of 100000 values"));
  std::string list = "a:\n";
  for (int i = 0; i <= 10'000; ++i) list += "- x\n";
  EXPECT_THAT(refusal_of(list), HasSubstr("earth.yaml:10002: a list has more than the limit of 10000 entries"));
  EXPECT_THAT(refusal_of(wide), HasSubstr("limit of 1000 keys"));
}

std::string random_text(std::mt19937& random) {
  constexpr std::array pieces{"a",  "1",  " ",  ":",  ",", "#",    "*", "&", "-", "[", "}",   "'",
                              "\"", "\\", "\n", "\t", "~", "null", "!", "%", "?", "|", "---", "\u00e9"};
  std::string text;
  for (auto count = random() % 4; count > 0; --count) text += pieces[random() % pieces.size()];
  return text;
}

Setting random_setting(std::mt19937& random, int depth) {
  if (depth == 0) return Setting::scalar(random_text(random));
  Setting setting = random() % 2 == 0 ? Setting::list() : Setting::map();
  for (auto count = random() % 4; count > 0; --count) {
    Setting child = random_setting(random, static_cast<int>(random() % depth));
    if (setting.is_list()) {
      setting.items.push_back(std::move(child));
    } else {
      setting.set("key" + std::to_string(count), std::move(child));
    }
  }
  return setting;
}

TEST(ExperimentFile, ReadsBackAnythingItWrites) {
  std::mt19937 random(5);
  for (int trial = 0; trial < 3000; ++trial) {
    const Setting setting = Setting::map({{"top", random_setting(random, 3)}});
    const std::string text = to_yaml(setting);
    ASSERT_EQ(refusal_of(text), "accepted") << text;
    ASSERT_TRUE(parse_yaml(text, "") == setting) << text;
  }
}

TEST(ExperimentFile, AnyTextIsReadOrRefusedAsBadInput) {
  std::mt19937 random(6);
  for (int trial = 0; trial < 3000; ++trial) {
    const std::string text = random_text(random) + random_text(random) + random_text(random);
    const std::string outcome = refusal_of(text);
    ASSERT_TRUE(outcome == "accepted" || outcome.starts_with("earth.yaml")) << text;
  }
}

}  // namespace
}  // namespace ferrel
