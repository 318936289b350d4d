package results

// The units of a study.
const (
	Throughput  Unit = "ops/s"
	CPUTime     Unit = "cpu-ns/op"
	GCTime      Unit = "gc-ns/op"
	GCCycles    Unit = "gc-cycles"
	P50         Unit = "p50-ns"
	P90         Unit = "p90-ns"
	P99         Unit = "p99-ns"
	P999        Unit = "p99.9-ns"
	MaxLatency  Unit = "max-ns"
	ClockCost   Unit = "clock-ns"
	HeapBytes   Unit = "heap-B"
	TotalBytes  Unit = "total-B"
	LoadedBytes Unit = "loaded-B"
	Linger      Unit = "linger-cycles"
	MaxLinger   Unit = "max-linger-cycles"
)

// A Metric is a unit, with its title in tables and plots.
type Metric struct {
	Unit  Unit
	Title string
}

// Metrics are all that a study measures.
var Metrics = []Metric{
	{Throughput, "Throughput"},
	{CPUTime, "CPU per operation"},
	{GCTime, "GC time per operation"},
	{GCCycles, "GC cycles timed"},
	{P50, "Latency, p50"},
	{P90, "Latency, p90"},
	{P99, "Latency, p99"},
	{P999, "Latency, p99.9"},
	{MaxLatency, "Latency, max"},
	{ClockCost, "Clock cost in each latency"},
	{HeapBytes, "Heap per entry, when new"},
	{TotalBytes, "Heap and records, when new"},
	{LoadedBytes, "Heap per entry, under load"},
	{Linger, "GC cycles the dead linger, mean"},
	{MaxLinger, "GC cycles the dead linger, max"},
}

// A Percentile is one of the latency figures.
type Percentile struct {
	Unit    Unit
	Name    string
	Percent float64
}

// Percentiles are in rising order.
var Percentiles = []Percentile{{P50, "p50", 50}, {P90, "p90", 90}, {P99, "p99", 99}, {P999, "p99.9", 99.9}, {MaxLatency, "max", 100}}
