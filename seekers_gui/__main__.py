import sys

from seekers_gui.cli.main import main

sys.exit(main())
