package arc

// AddCount stands for n retains.
func AddCount(p Counted, n int64) { p.referenceCount().Word.Add(n) }
