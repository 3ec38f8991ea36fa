// Package pages is the food backend's part of the console: the sales, support's work on orders, and the playground.
package pages

import (
	"embed"
	"html/template"
	"net/http"

	"orderflow/flow/api"
	"orderflow/flow/console"
	"orderflow/shop/money"
)

var (
	//go:embed templates
	templates embed.FS
	//go:embed pages.css
	css string
)

// All is every page.
func All() console.Pages {
	return console.Pages{
		Routes: map[string]console.Handler{
			"GET /{$}":               overview,
			"GET /orders":            orders,
			"GET /orders/{order_id}": order,

			"GET /orders/{order_id}/details":              details,
			"GET /orders/{order_id}/invoice":              invoice,
			"POST /orders/{order_id}/cancel":              cancel,
			"GET /orders/{order_id}/refund":               refundForm,
			"POST /orders/{order_id}/refund":              refund,
			"GET /orders/{order_id}/refunds/{refund_id}":  resolveForm,
			"POST /orders/{order_id}/refunds/{refund_id}": resolve,
		},
		LocalRoutes: map[string]console.Handler{
			"GET /playground":                    playground,
			"POST /playground":                   placeOrder,
			"POST /playground/sample":            loadSample,
			"POST /playground/{order_id}/{move}": makeMove,
		},
		Tabs:      []console.Tab{{Path: "/orders", Label: "Orders"}, {Path: "/playground", Label: "Playground", Local: true}},
		Stories:   "/orders/",
		Templates: templates,
		Funcs: template.FuncMap{
			"money": money.Format, "who": who, "standing": refundStanding, "off": isOff, "minus": func(a, b int64) int64 { return a - b },
		},
		CSS: css,
		Tones: map[string]console.Tone{
			"delivered": console.Good, "ready": console.Good,
			"awaiting_payment": console.Waiting, "awaiting_restaurant": console.Waiting, "open": console.Waiting, "scheduled": console.Waiting,
			"cancelled": console.Over, "rejected": console.Over, "undelivered": console.Over,
		},
	}
}

// refuse turns down what was typed, as a service would.
func refuse(format string, args ...any) error {
	return api.NewProblem(http.StatusUnprocessableEntity, "refused", format, args...)
}
