// LIEF decodes the headers and the imports. Given a whole file, it copies every section,
// and it passes over what it cannot read in silence. So it reads through a stream that withholds the
// sections, bounds the work, and remembers a read that went astray.
#pragma once

#include "wheelaudit/formats/pe/facts.hpp"
#include "wheelaudit/formats/pe/image.hpp"

namespace wheelaudit::formats {

// Throws Malformed or LimitExceeded.
void decode_headers_and_imports(PeImage& image, PeFacts& facts);

}  // namespace wheelaudit::formats
