#include "io/netcdf_reader.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <netcdf>

#include "framework/error.hpp"
#include "tests/support/data.hpp"

namespace ferrel {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class NetcdfReading : public ::testing::Test {
 protected:
  NetcdfReading() {
    const netCDF::NcFile file(path_, netCDF::NcFile::newFile);
    const std::vector axes = {file.addDim("row", 2), file.addDim("column", 3)};
    const auto packed = file.addVar("packed", netCDF::ncShort, axes);
    packed.putAtt("_FillValue", netCDF::ncShort, short{-1});
    packed.putAtt("scale_factor", netCDF::ncDouble, 0.5);
    packed.putAtt("add_offset", netCDF::ncDouble, 200.0);
    packed.putAtt("units", "K");
    const char* comment = "a string, not characters";
    packed.putAtt("comment", 1, &comment);
    packed.putVar(std::array<short, 6>{0, 1, 2, 3, -1, 5}.data());
    file.addVar("names", netCDF::ncChar, axes).putVar("o3 n2o");
    std::array labels = {"present day", ""};
    file.addVar("labels", netCDF::ncString, axes[0]).putVar(labels.data());
  }

  testing::TemporaryFolder folder_;
  std::filesystem::path path_ = folder_.path() / "data.nc";
};

TEST_F(NetcdfReading, UnpacksNumbersAndMarksMissingOnes) {
  const auto file = NetcdfReader().open(path_);
  EXPECT_THAT(file->dimensions("packed"), ElementsAre("row", "column"));
  EXPECT_THAT(file->shape("packed"), ElementsAre(2, 3));
  EXPECT_THAT(file->numbers("packed"), ElementsAre(200, 200.5, 201, 201.5, ::testing::IsNan(), 202.5));
}

TEST_F(NetcdfReading, TakesIntegersAsUnsignedIfTheySaySo) {
  {
    const netCDF::NcFile file(path_, netCDF::NcFile::replace);
    const auto height = file.addVar("height", netCDF::ncShort, file.addDim("point", 3));
    height.putAtt("_Unsigned", "true");
    height.putAtt("_FillValue", netCDF::ncShort, short{-1});
    height.putAtt("valid_max", netCDF::ncShort, short{-6});
    height.putAtt("scale_factor", netCDF::ncDouble, 0.5);
    height.putVar(std::array<short, 3>{10, -32768, -1}.data());
  }
  const auto file = detail::NetcdfSlabs::open(path_);
  EXPECT_THAT(file->numbers("height"), ElementsAre(5, 16384, ::testing::IsNan()));
  EXPECT_EQ(file->valid_range("height").second, 32765);
}

TEST_F(NetcdfReading, ReadsBothKindsOfText) {
  const auto file = NetcdfReader().open(path_);
  EXPECT_THAT(file->strings("names"), ElementsAre("o3", "n2o"));
  EXPECT_THAT(file->strings("labels"), ElementsAre("present day", ""));
  EXPECT_EQ(file->attribute("packed", "units"), "K");
  EXPECT_EQ(file->attribute("packed", "comment"), "a string, not characters");
  EXPECT_EQ(file->attribute("packed", "absent"), "");
}

TEST_F(NetcdfReading, ErrorsNameTheFileAndVariable) {
  EXPECT_THAT([&] { NetcdfReader().open(path_)->numbers("absent"); },
              ThrowsMessage<InputError>(HasSubstr("data.nc has no variable 'absent'")));
  EXPECT_THAT([&] { NetcdfReader().open(path_)->numbers("names"); },
              ThrowsMessage<InputError>(HasSubstr("Cannot read 'names'")));
  std::filesystem::resize_file(path_, 100);
  EXPECT_THAT([&] { NetcdfReader().open(path_); }, ThrowsMessage<InputError>(HasSubstr("Cannot open")));
}

}  // namespace
}  // namespace ferrel
