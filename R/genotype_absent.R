check_reference <- function(reference) reference
declared_references <- function(wanted, reference) NULL
with_absent_sites <- function(source, ...) source
