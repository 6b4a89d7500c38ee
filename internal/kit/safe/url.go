package safe

import (
	"net/url"
	"regexp"
)

var (
	// A password may hold any character unescaped, so everything up to the last @ is taken
	// for one. A URL that was mistaken for a path may have lost one of its slashes.
	userInfo       = regexp.MustCompile(`(\w:/+).*@`)
	secretArgument = regexp.MustCompile(`(?i)((?:password|secret|token)\s*=\s*)(?:'.*'|[^\s&]+)`)
)

// WithoutPasswords hides the credentials of any URL or connection string in a message.
func WithoutPasswords(message string) string {
	return secretArgument.ReplaceAllString(userInfo.ReplaceAllString(message, "${1}xxxxx@"), "${1}xxxxx")
}

// IsHTTPURL reports whether text is an http or https URL with a host.
func IsHTTPURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != ""
}
