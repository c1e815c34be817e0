from recogstat.cli import main

raise SystemExit(main())
