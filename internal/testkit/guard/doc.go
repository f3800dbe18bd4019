// Package guard has only tests. They hold the whole module to its promises: the
// direction of imports, the public surface, old files and the manual's commands.
package guard
