"""Who is who, which pairs count, and one pass that keeps what each probe needs."""
