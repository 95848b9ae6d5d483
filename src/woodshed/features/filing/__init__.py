"""Files findings in an issue tracker."""
