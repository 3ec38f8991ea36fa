// The function of the orders service.
package main

import (
	"orderflow/flow/service"
	"orderflow/flow/stepfunctions"
	"orderflow/flow/userpool"
	"orderflow/functions/orders"
	"orderflow/shop"
)

func main() {
	service.Serve(orders.Service(orders.Deps{
		Engine:          stepfunctions.Open(shop.Fulfilment, shop.Refund),
		Delivery:        service.Steps("delivery"),
		Restaurants:     service.Steps("restaurants"),
		Inventory:       service.Steps("inventory"),
		Payments:        service.Steps("payments"),
		PaymentTimeout:  orders.PaymentTimeout.Duration(),
		DeliveryTimeout: orders.DeliveryTimeout.Duration(),
		Notifications:   service.SharedTableIfDeployed("notifications"),
		Users:           userpool.Own(service.AWS()),
	}))
}
