"""Tools that need no permission: they touch nothing of the user's."""

from aigo_desktop.tools.utility.calculator import calculator
from aigo_desktop.tools.utility.clock import get_current_time
from aigo_desktop.tools.utility.comparison import diff_text
from aigo_desktop.tools.utility.computer import get_system_info

TOOLS = [calculator, get_current_time, get_system_info, diff_text]
