// Command rooms-lambda is the function of the rooms service.
package main

import (
	"orderflow/e2e/testdata/eats/functions/rooms"
	"orderflow/flow/service"
)

func main() { service.Serve(rooms.Service()) }
