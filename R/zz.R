row_bytes <- 250
