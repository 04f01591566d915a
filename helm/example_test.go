package helm_test

import (
	"context"
	"fmt"

	"github.com/helixcoder/helix/helm"
)

type Query struct {
	City string `json:"city" jsonschema:"city name"`
	Days int    `json:"days,omitempty"`
}

type Report struct {
	Temp int `json:"temp"`
}

// A skill of your own is a name, a description and typed functions.
func ExampleNewOp() {
	forecast := helm.NewOp(helm.Spec{
		Name: "forecast", Description: "The weather in a city", Tags: []string{"temperature"},
		Effects: []helm.Effect{helm.Network}, Default: helm.Allow,
	}, func(_ context.Context, q Query) (Report, error) {
		return Report{Temp: map[string]int{"Oslo": 4, "Lima": 22}[q.City]}, nil
	})
	h := helm.New(helm.Config{}).Use(helm.Skill{Name: "weather", Ops: []helm.AnyOp{forecast}})
	ctx := context.Background()

	report, err := forecast.Call(ctx, h, Query{City: "Oslo"})
	fmt.Println(report.Temp, err)

	fmt.Println(h.Search("temperature")[0].Signature)
	out, _ := h.Call(ctx, "weather.forecast", []byte(`{"city": "Lima"}`))
	fmt.Println(string(out))
	_, err = h.Call(ctx, "weather.forecast", []byte(`{"town": "Lima"}`))
	fmt.Println(err)
	// Output:
	// 4 <nil>
	// ({city: string, days?: integer}) => {temp: integer}
	// {"temp":22}
	// weather.forecast: unknown field "town"; missing field "city"; expected fields: city, days?
}
