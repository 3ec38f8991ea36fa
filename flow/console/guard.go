package console

import (
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

var guardHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "same-origin",
	"X-Content-Type-Options":       "nosniff",
	"Cache-Control":                "no-store",
}

// guard lets through only a browser that has shown the token, and only changes that the console's own pages ask for.
func (c *Console) guard(pages http.Handler) http.Handler {
	assets := http.FileServerFS(assetFiles)
	origins := http.NewCrossOriginProtection()
	// Cookies know no ports, so two consoles would overwrite each other's.
	cookieName := fmt.Sprint("orderflow_console_", c.listener.Addr().(*net.TCPAddr).Port)

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range guardHeaders {
			w.Header().Set(name, value)
		}
		cookie, noCookie := r.Cookie(cookieName)
		switch reading := r.Method == http.MethodGet; {
		case !namesLoopback(r.Host):
			http.Error(w, "The console answers only at 127.0.0.1 and localhost.", http.StatusForbidden)
		case origins.Check(r) != nil:
			http.Error(w, "The console takes changes only from its own pages.", http.StatusForbidden)
		case reading && r.URL.Path == "/assets/pages.css":
			c.serveStyles(w)
		case reading && strings.HasPrefix(r.URL.Path, "/assets/"):
			assets.ServeHTTP(w, r)
		case reading && c.admits(r.URL.Query().Get("token")):
			http.SetCookie(w, &http.Cookie{Name: cookieName, Value: c.token, Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode})
			http.Redirect(w, r, "/", http.StatusSeeOther)
		case noCookie != nil || !c.isToken(cookie.Value):
			c.write(w, frame{Reply: failure{
				Status: http.StatusUnauthorized, Title: "Open the console from its link",
				Detail: "The command “" + c.App + " console” prints a link with a token in it, and makes a new one each time it starts.",
			}.page()})
		default:
			pages.ServeHTTP(w, r)
		}
	})
}

// namesLoopback stops a site that points its own name at this machine. Any port will do, for the sake of SSH tunnels.
func namesLoopback(host string) bool {
	return slices.Contains([]string{"127.0.0.1", "localhost"}, strings.ToLower((&url.URL{Host: host}).Hostname()))
}

func (c *Console) admits(token string) bool {
	_, ticket := c.tickets.LoadAndDelete(token)
	return ticket || c.isToken(token)
}

func (c *Console) isToken(text string) bool {
	return subtle.ConstantTimeCompare([]byte(text), []byte(c.token)) == 1
}
