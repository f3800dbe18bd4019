package text

import (
	"net/url"
	"path/filepath"
	"strings"
)

// FileURI spells an absolute path for SQLite, so that no character in it reads as an option.
func FileURI(path, options string) string {
	path = filepath.ToSlash(path)
	if !strings.HasPrefix(path, "/") {
		path = "/" + path // a Windows drive
	}
	return (&url.URL{Scheme: "file", Path: path, RawQuery: options}).String()
}
