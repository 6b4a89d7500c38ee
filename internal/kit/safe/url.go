package safe

import "net/url"

// IsHTTPURL reports whether text is an http or https URL with a host.
func IsHTTPURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != ""
}
