install(TARGETS wheelaudit)
