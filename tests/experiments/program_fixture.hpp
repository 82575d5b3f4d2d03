#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <nlohmann/json.hpp>
#include <sstream>

#include "experiments/commands.hpp"

namespace ferrel {

using detail::Arguments;

/// Runs the program as a user would, in an empty folder and with none of FERREL_DEVICE and its kin set.
class Program : public testing::Test {
 protected:
  struct Outcome {
    int status;
    std::string out;
    std::string error;
  };

  void SetUp() override {
    for (const char* variable : {"FERREL_DEVICE", "FERREL_PRECISION", "FERREL_THREADS"}) unsetenv(variable);
    std::string pattern = std::filesystem::temp_directory_path() / "ferrel-test-XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    folder_ = pattern;
    std::filesystem::current_path(folder_);
  }

  void TearDown() override {
    std::filesystem::current_path(origin_);
    std::filesystem::remove_all(folder_);
  }

  static Outcome ferrel(const Arguments& arguments) {
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    const int status = detail::run_program(arguments);
    return {status, testing::internal::GetCapturedStdout(), testing::internal::GetCapturedStderr()};
  }

  /// Splits at spaces.
  static Outcome ferrel(const std::string& line) {
    std::istringstream stream(line);
    return ferrel(Arguments(std::istream_iterator<std::string>(stream), {}));
  }

  /// The message of a command that must end with status 2.
  static std::string refusal(const std::string& line) {
    const Outcome outcome = ferrel(line);
    EXPECT_EQ(outcome.status, 2) << line << "\n" << outcome.error;
    return outcome.error;
  }

  /// The summary of `ferrel run`, which must succeed.
  static nlohmann::json run(const std::string& line, const std::string& folder = "out") {
    const Outcome outcome = ferrel("run " + line + " --overwrite --output " + folder);
    if (outcome.status != 0) throw std::runtime_error(line + "\n" + outcome.error);
    return nlohmann::json::parse(read(folder + "/summary.json"));
  }

  static void write(const std::filesystem::path& path, const std::string& text) { std::ofstream(path) << text; }

  static std::string read(const std::filesystem::path& path) {
    return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
  }

 private:
  std::filesystem::path origin_ = std::filesystem::current_path();
  std::filesystem::path folder_;
};

}  // namespace ferrel
