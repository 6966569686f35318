"""What our self-contained HTML pages share: templates, a stylesheet, and inline figures."""
