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

TEST_F(NetcdfReading, RefusesAFileThatIsCutShort) {
  const std::vector<double> values(4000, 7);
  for (const int format : {0, NC_64BIT_OFFSET, NC_64BIT_DATA, NC_NETCDF4}) {
    for (const std::size_t rows : {std::size_t{NC_UNLIMITED}, std::size_t{4}}) {
      int file = 0, x = 0;
      std::array<int, 2> axes{};
      const std::array<std::size_t, 2> start{}, count{4, 1000};
      ASSERT_EQ(nc_create(path_.c_str(), format, &file), NC_NOERR);
      nc_def_dim(file, "row", rows, &axes.front());
      nc_def_dim(file, "column", 1000, &axes.back());
      nc_def_var(file, "x", NC_FLOAT, 2, axes.data(), &x);
      nc_enddef(file);
      nc_put_vara_double(file, x, start.data(), count.data(), values.data());
      ASSERT_EQ(nc_close(file), NC_NOERR);
      EXPECT_EQ(NetcdfReader().open(path_)->numbers("x"), values);

      std::filesystem::resize_file(path_, std::filesystem::file_size(path_) - 1000);
      EXPECT_THAT([&] { NetcdfReader().open(path_); },
                  ThrowsMessage<InputError>(HasSubstr(format == NC_NETCDF4 ? "Cannot open" : "data.nc is cut short")));
    }
  }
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
