// Package hookline holds the schema of the index. The product itself is in the
// packages and commands below it; the README says where to start.
package hookline

import _ "embed" // for the schema

// Schema is schema.sql, the statements that create an empty index.
//
//go:embed schema.sql
var Schema string
