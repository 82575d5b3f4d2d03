#include "io/download.hpp"

#include <curl/curl.h>
#include <fmt/core.h>

#include <memory>

#include "framework/error.hpp"

namespace ferrel::detail {
namespace {

constexpr long patience = 30;  // s, for a connection or for the next byte

struct Body {
  std::string bytes;
  std::size_t room;
};

std::size_t append(char* bytes, std::size_t /*one*/, std::size_t count, void* target) {
  Body& body = *static_cast<Body*>(target);
  if (body.bytes.size() + count > body.room) return 0;
  body.bytes.append(bytes, count);
  return count;
}

}  // namespace

std::string read_url(const std::string& address, std::size_t most_bytes) {
  char reason[CURL_ERROR_SIZE] = "";
  Body body{"", most_bytes};
  body.bytes.reserve(most_bytes);  // so that nothing is thrown through libcurl

  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(), curl_easy_cleanup);
  if (!curl) throw RunError("libcurl does not start");
  curl_easy_setopt(curl.get(), CURLOPT_URL, address.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_MAXREDIRS, 10L);
  curl_easy_setopt(curl.get(), CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_CONNECTTIMEOUT, patience);
  curl_easy_setopt(curl.get(), CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_LOW_SPEED_TIME, patience);
  curl_easy_setopt(curl.get(), CURLOPT_ERRORBUFFER, reason);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, append);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, &body);

  const CURLcode status = curl_easy_perform(curl.get());
  if (status == CURLE_WRITE_ERROR) throw RunError(fmt::format("it is longer than {} bytes", most_bytes));
  if (status != CURLE_OK) throw RunError(*reason != '\0' ? reason : curl_easy_strerror(status));
  return std::move(body.bytes);
}

}  // namespace ferrel::detail
