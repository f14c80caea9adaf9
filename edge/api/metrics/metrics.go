// Package metrics gives a native server's Prometheus metrics. It stands apart so that
// package api builds where there is no process to measure.
package metrics

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/semblance/semblance/edge/store"
)

// Prometheus is an api.Metrics.
type Prometheus struct {
	http.Handler
	requests  *prometheus.CounterVec
	durations *prometheus.HistogramVec
}

// New returns metrics of requests, of a catalog's collections, and of the process.
func New(catalog store.Catalog) *Prometheus {
	registry := prometheus.NewRegistry()
	p := &Prometheus{
		Handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "semblance_requests_total",
			Help: "Requests answered.",
		}, []string{"route", "status"}),
		durations: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "semblance_request_duration_seconds",
			Help:    "Time to answer a request.",
			Buckets: prometheus.ExponentialBuckets(0.00025, 2, 18),
		}, []string{"route"}),
	}
	registry.MustRegister(p.requests, p.durations, sizes{catalog})
	registry.MustRegister(collectors.NewGoCollector())
	registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return p
}

// Observe notes one request.
func (p *Prometheus) Observe(route string, status int, took time.Duration) {
	p.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	p.durations.WithLabelValues(route).Observe(took.Seconds())
}

var items = prometheus.NewDesc("semblance_items", "Items in a collection.", []string{"collection"}, nil)

type sizes struct{ catalog store.Catalog }

func (sizes) Describe(out chan<- *prometheus.Desc) { out <- items }

func (s sizes) Collect(out chan<- prometheus.Metric) {
	all, err := store.DescribeAll(context.Background(), s.catalog)
	if err != nil {
		out <- prometheus.NewInvalidMetric(items, err)
	}
	for _, c := range all {
		out <- prometheus.MustNewConstMetric(items, prometheus.GaugeValue, float64(c.Items), c.Name)
	}
}
