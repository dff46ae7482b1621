/* release.h: which JDK this is, by its `release` file. An image outlives updates of the JDK under it. */
#pragma once

#include "base/fingerprint.h"

/* Returns a complaint, or null. */
const char *release_read(const char *java_home);

/* Such as "25.0.3", or "unknown" until it is read. */
const char *release_version(void);

/* Differs between vendors, and between builds of one version. */
Fingerprint release_fingerprint(void);
