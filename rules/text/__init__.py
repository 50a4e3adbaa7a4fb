"""Reading plain English without a model: words, phrases, dates, patterns and tone."""
