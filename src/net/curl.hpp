// libcurl is opened when an address is first used, so that a local audit neither loads it nor can reach it.
#pragma once

#include <curl/curl.h>

#include "wheelaudit/base/io/on_demand.hpp"

// Its header hides these behind macros that check their arguments.
#undef curl_easy_getinfo
#undef curl_easy_setopt

namespace wheelaudit::net {

struct Curl {
  // Throws Failure.
  static const Curl& loaded();

  OnDemandLibrary library{"libcurl.so.4"};
  WHEELAUDIT_FUNCTION_OF(library, curl_global_init);
  WHEELAUDIT_FUNCTION_OF(library, curl_free);
  WHEELAUDIT_FUNCTION_OF(library, curl_getdate);
  WHEELAUDIT_FUNCTION_OF(library, curl_easy_init);
  WHEELAUDIT_FUNCTION_OF(library, curl_easy_cleanup);
  WHEELAUDIT_FUNCTION_OF(library, curl_easy_reset);
  WHEELAUDIT_FUNCTION_OF(library, curl_easy_setopt);
  WHEELAUDIT_FUNCTION_OF(library, curl_easy_perform);
  WHEELAUDIT_FUNCTION_OF(library, curl_easy_getinfo);
  WHEELAUDIT_FUNCTION_OF(library, curl_easy_header);
  WHEELAUDIT_FUNCTION_OF(library, curl_easy_strerror);
  WHEELAUDIT_FUNCTION_OF(library, curl_slist_append);
  WHEELAUDIT_FUNCTION_OF(library, curl_slist_free_all);
  WHEELAUDIT_FUNCTION_OF(library, curl_url);
  WHEELAUDIT_FUNCTION_OF(library, curl_url_cleanup);
  WHEELAUDIT_FUNCTION_OF(library, curl_url_get);
  WHEELAUDIT_FUNCTION_OF(library, curl_url_set);
  WHEELAUDIT_FUNCTION_OF(library, curl_url_strerror);
};

}  // namespace wheelaudit::net
