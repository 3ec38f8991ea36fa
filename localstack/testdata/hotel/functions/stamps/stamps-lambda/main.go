package main

import (
	"orderflow/flow/service"

	"sample/functions/stamps"
)

func main() { service.Serve(stamps.Service()) }
